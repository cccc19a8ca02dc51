-- Stores a machine's next snapshot, if its last is still the one that was read. Request: `StateChange` in
-- ../states.ts. Reply: {changed}, or {redeployed}.

if request.guard and not isDeployed(request.guard) then return reply({ redeployed = true }) end
local target = record(request.kind, request.id)
local removed = request.kind == 'node' and not target.revision
if removed then return reply({ changed = true }) end
if (target[request.field] or '') ~= request.was then return reply({ changed = false }) end

put(target, { [request.field] = request.becomes or false })
if request.field == 'breaker' then put(target, { openUntil = request.openForMs and now + request.openForMs or false }) end

for _, id in each(request.revive) do
  local edge = record('edge', id)
  local node = record('node', edge.to)
  reviveEdge(edge)
  if node.openUntil then put(node, { openUntil = now }) end
end
for _, id in each(request.wakeEdges) do announceEdge(record('edge', id)) end
for _, id in each(request.wakeNodes) do
  local tickAt = tonumber(record('node', id).tickAt)
  if tickAt then schedule('tick:' .. id, tickAt) end
  if call('EXISTS', key('inbox', id)) == 1 then schedule('relay:' .. id, now) end
  scheduleFirst('alarm', id)
  wakeRuns(record('node', id))
end
return reply({ changed = true })
