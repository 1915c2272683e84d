# Keep-alive (other): reads one row and writes nothing, for tenants whose API licence lapses when idle.
kind: keep-alive
form: BD_MATERIAL
field: FMATERIALID
schedule: '*/5 * * * *'
