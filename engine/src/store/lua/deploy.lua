-- Replaces a network with its next version, or removes it. Request and reply: `Rollout` and `Rolled` in ../networks.ts.

local KEPT_VERSIONS = 1000

local network = record('network', request.name)
if (network.stamp or '') ~= request.replaces then return reply({ redeployed = true }) end

if not request.discard then
  local backlogs = {}
  for _, id in ipairs(request.removedEdges) do
    local depth = number(record('edge', id).depth)
    if depth > 0 then backlogs[#backlogs + 1] = { edge = id, depth = depth } end
  end
  local deadLetters = request.next and 0 or call('ZCARD', key('letters', network.uid))
  local inNodes, runs = 0, 0
  for _, id in ipairs(request.emptiedNodes) do
    inNodes = inNodes + number(record('node', id).held) + call('LLEN', key('inbox', id))
    runs = runs + number(record('node', id).openRuns)
  end
  if #backlogs + deadLetters + inNodes + runs > 0 then
    return reply({ held = { backlogs = backlogs, deadLetters = deadLetters, inNodes = inNodes, runs = runs } })
  end
end

local nodes = request.next and #request.next.nodes or 0
local growth = nodes - number(network.nodes)
local allNodes = number(call('HGET', usageKey, 'nodes')) + growth
if growth > 0 and allNodes > request.quota.nodes then return reply({ tooMany = allNodes }) end

call('HSET', usageKey, 'nodes', allNodes)
hint('network:' .. request.name, now)
local next = request.next
if next then
  put(network, { uid = next.uid, version = next.version, stamp = next.stamp, nodes = nodes })
  call('HSET', key('versions', next.uid), next.version, data(next.data))
  call('HDEL', key('versions', next.uid), next.version - KEPT_VERSIONS)
  call('ZADD', key('networks'), 0, request.name)
  if request.managed then put(network, { managed = 1 }) else schedule('describe:' .. request.name, now) end
  if request.budgeted then stir(network) end
else
  call('UNLINK', network.key, key('versions', network.uid))
  call('ZREM', key('networks'), request.name)
  unschedule('sample:' .. request.name)
  unschedule('describe:' .. request.name)
  schedule('letters:' .. network.uid, now)
  traces.forget(network.uid)
end

for _, id in ipairs(request.removedEdges) do dropLanes(record('edge', id)) end
for _, id in ipairs(request.removedEdges) do call('UNLINK', key('edge', id), key('tail', id)) end
for _, id in ipairs(request.emptiedNodes) do
  dropMemory(record('node', id))
  dropRuns(record('node', id))
  closeInbox(record('node', id))
  call('HDEL', key('listeners'), id)
end
for _, id in ipairs(request.removedNodes) do
  call('UNLINK', key('node', id), key('log', id))
  unschedule('tick:' .. id)
end

for _, wanted in each(next and next.nodes) do
  local node = record('node', wanted.id)
  put(node, { network = request.name, revision = wanted.revision, gates = wanted.gates, slots = wanted.slots or false })
  wakeRuns(node)
  if wanted.events then call('HSET', key('emitters'), node.id, ' ' .. table.concat(wanted.events, ' ') .. ' ') end
  if wanted.listens then call('HSET', key('listeners'), node.id, request.name) end
  if wanted.restart then
    put(node, { tickAt = wanted.tickAt or false, breaker = false, openUntil = false, probe = false })
    if wanted.tickAt then schedule('tick:' .. node.id, wanted.tickAt) else unschedule('tick:' .. node.id) end
  end
end

for _, wanted in each(next and next.edges) do
  local edge = record('edge', wanted.id)
  -- A lease of an outside consumer must not hold up the process that takes its place, nor the other way round.
  if edge.generations and (edge.pull ~= nil) ~= wanted.pull then
    for _, lane in ipairs(lanesOf(edge, generationsOf(edge)[1])) do releaseLease(lane) end
  end
  put(edge, { to = wanted.to, pull = wanted.pull and 1, gates = wanted.gates, cycle = wanted.cycle or false, cycleDepth = false })
  setLaneCount(edge, wanted.lanes)
  if wanted.revive then reviveEdge(edge) end
  announceEdge(edge)
end
for _, wanted in each(next and next.edges) do addCycleDepth(record('edge', wanted.id), number(record('edge', wanted.id).depth)) end
publish(request.events)
return reply({})
