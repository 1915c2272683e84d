# For the simulators profile. It has a task queue and a database of its own, so it leaves nothing among real data.
temporal: { taskQueue: simulated }

connections:
  # These made-up credentials are the simulators' defaults.
  erp:
    type: galaxy
    url: http://galaxy-simulator:8080/k3cloud
    acctId: 0123456789abcd
    username: sync_user
    appId: 100001_bWFkZS11cC1hcHAtaWQtdGFpbC0wMDAx
    appSecret: 00112233445566778899aabbccddeeff
  cloud:
    type: cosmic
    url: http://cosmic-simulator:8081/ierp
    allowCleartext: true # The stack's own network never leaves this machine.
    accountId: 1900000000000000001
    username: api.reader
    appId: demo_sync
    appSecret: 'Sandbox-Secret#2025'
  warehouse:
    type: mysql
    url: ${MYSQL_URL}
    database: simulated

strategies:
  users: { use: users, from: cloud }
  transfer-out: { use: transfer-out, from: erp, schedule: every 30s }
  transfer-in: { use: transfer-in, from: erp, schedule: every 2m }
