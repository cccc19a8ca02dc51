-- What the tenant has taken of its quota. Request: {}. Reply: `Used` in ../../model/tenant-settings.ts.

local usage = record('usage')
return reply({
  queuedBytes = queuedBytes() + seenBytes(),
  bulkBytes = number(usage.bulkBytes),
  tableBytes = number(usage.tableBytes),
  telemetryBytes = select(2, telemetryBytes()),
  nodes = number(usage.nodes),
})
