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
header:
  [
    FDate,
    FYear,
    FPeriod,
    FAccountBookID,
    FVoucherGroupID,
    FVoucherGroupNo,
    FDocumentStatus,
    FInvalid,
    FPosterID,
    FPostDate,
    FModifyDate,
    FAuditDate,
    FCreateDate,
  ]
columns:
  FVOUCHERID: { from: FVOUCHERID, type: id, label: 单据内码 }
  FBillNo: { from: FBillNo, length: 100, label: 单据编号 }
  FDate: { from: FDate, type: datetime, optional: true, label: 日期 }
  FYear: { from: FYear, type: integer, optional: true, label: 会计年度 }
  FPeriod: { from: FPeriod, type: integer, optional: true, label: 期间 }
  FAccountBookID_FNumber: { from: FAccountBookID.FNumber, length: 100, optional: true, label: 账簿编码 }
  FAccountBookID_FName: { from: FAccountBookID.FName, optional: true, label: 账簿名称 }
  FVoucherGroupID_FNumber: { from: FVoucherGroupID.FNumber, length: 100, optional: true, label: 凭证字编码 }
  FVoucherGroupID_FName: { from: FVoucherGroupID.FName, optional: true, label: 凭证字名称 }
  FVoucherGroupNo: { from: FVoucherGroupNo, type: integer, optional: true, label: 凭证号 }
  FDocumentStatus: { from: FDocumentStatus, length: 36, optional: true, label: 审核状态 }
  FInvalid: { from: FInvalid, type: boolean, optional: true, label: 作废状态 }
  FPosterID: { from: FPosterID, type: integer, optional: true, label: 过账人内码 }
  FPostDate: { from: FPostDate, type: datetime, optional: true, label: 过账日期 }
  FModifyDate: { from: FModifyDate, type: datetime, label: 最后修改日期 }
  FAuditDate: { from: FAuditDate, type: datetime, optional: true, label: 审核日期 }
  FCreateDate: { from: FCreateDate, type: datetime, optional: true, label: 创建日期 }
  # The line.
  FEntity_FEntryID: { from: FEntity_FEntryID, type: id, label: 分录内码 }
  FEntity_FEntrySeq: { from: FEntity_FEntrySeq, type: integer, optional: true, label: 序号 }
  FExplanation: { from: FExplanation, type: longtext, optional: true, label: 摘要 }
  FAccountID: { from: FAccountID, type: id, optional: true, label: 科目内码 }
  FAccountID_FNumber: { from: FAccountID.FNumber, length: 100, optional: true, label: 科目编码 }
  FAccountID_FName: { from: FAccountID.FName, optional: true, label: 科目名称 }
  FCurrencyID_FNumber: { from: FCurrencyID.FNumber, length: 100, optional: true, label: 币别编码 }
  FCurrencyID_FName: { from: FCurrencyID.FName, optional: true, label: 币别名称 }
  FDC: { from: FDC, type: integer, optional: true, label: 借贷方向 }
  FDebit: { from: FDebit, type: decimal, optional: true, label: 借方金额 }
  FCredit: { from: FCredit, type: decimal, optional: true, label: 贷方金额 }
indexes: [FDate, FAccountID_FNumber]
views:
  '{table}_counted': FDocumentStatus = 'C' AND FInvalid = 0
totals:
  by: [FAccountBookID_FNumber, FAccountID_FNumber]
  sums:
    FDebit: [FAccountBookID_FNumber]
    FCredit: [FAccountBookID_FNumber]
