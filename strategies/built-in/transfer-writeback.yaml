# Write-back (other): writes the numbers of audited transfers into SQL Server.
# Set `sId`, which has no safe default.
kind: writeback
number: FBillNo
orgField: FStockOrgID.FNumber
schedule: '*/15 * * * *'
steps:
  transfer-in:
    form: STK_TRANSFERIN
    table: T_STK_STKTRANSFERIN
    keyColumn: FID
    column: F_CDPS_INTEGRATIONNO
  transfer-out:
    form: STK_TRANSFEROUT
    table: T_STK_STKTRANSFEROUT
    keyColumn: FID
    column: F_CDPS_INTEGRATIONNO
