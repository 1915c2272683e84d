# Writes the numbers of audited transfers into SQL Server. The user sets sId, which has no safe default.
kind: writeback
number: FBillNo
schedule: '*/15 * * * *'
steps:
  transfer-in:
    form: STK_TRANSFERIN
    orgField: FStockOrgID.FNumber
    table: T_STK_STKTRANSFERIN
    keyColumn: FID
    column: F_CDPS_INTEGRATIONNO
  transfer-out:
    form: STK_TRANSFEROUT
    orgField: FStockOrgID.FNumber
    table: T_STK_STKTRANSFEROUT
    keyColumn: FID
    column: F_CDPS_INTEGRATIONNO
