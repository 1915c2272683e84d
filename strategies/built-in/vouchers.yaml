# 凭证 (finance): one row for each line, with the header repeated.
# `orgs` selects account books. Debits and credits are in the book's own currency.
# `FPostDate` may hold only the day, so vouchers that are not posted (`FPosterID` is 0 or -1) are read again hourly.
# Dimensions differ on each tenant: add them as [flex fields](forms.md#flex-fields).
form: GL_VOUCHER
table: voucher
billKey: FVOUCHERID
lineKey: FEntity_FEntryID
changeDates: [FModifyDate, FAuditDate, FCreateDate, FPostDate]
orgField: FAccountBookID.FNumber
businessDate: FDate
schedule: '9-59/10 * * * *'
watch: [FDocumentStatus, FInvalid]
open: FPosterID <= 0 and (FInvalid is null or FInvalid = '0')
fields:
  FVOUCHERID: id 单据内码
  FBillNo: code 单据编号
  FDate: datetime 日期
  FYear: integer 会计年度
  FPeriod: integer 期间
  FAccountBookID: reference 账簿
  FVoucherGroupID: reference 凭证字
  FVoucherGroupNo: integer 凭证号
  FDocumentStatus: status 审核状态
  FInvalid: boolean 作废状态
  FPosterID: integer 过账人内码
  FPostDate: datetime 过账日期
  FModifyDate: datetime 最后修改日期
  FAuditDate: datetime 审核日期
  FCreateDate: datetime 创建日期
  FPosterID.FName: text 过账人名称
  FIsAdjustVoucher: boolean 是否调整期凭证
  FCreatorId: user 创建人
  FModifierId: user 最后修改人
  FCheckerId: user 审核人
lineFields:
  FEntity_FEntryID: id 分录内码
  FEntity_FEntrySeq: integer 序号
  FExplanation: longtext 摘要
  FAccountID: reference 科目
  FCurrencyID: reference 币别
  FDC: integer 借贷方向
  FDebit: decimal 借方金额
  FCredit: decimal 贷方金额
indexes: [FDate, [FYear, FPeriod], FAccountID_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FInvalid = 0
totals:
  by: [FAccountBookID_FNumber, FAccountID_FNumber]
  sums:
    FDebit: [FAccountBookID_FNumber]
    FCredit: [FAccountBookID_FNumber]
