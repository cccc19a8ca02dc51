-- Ends a network's period of measurement if its time is up, for just one of the processes that ask.
-- Request: {guard, nodes, edges, everyMs, upMs}. Reply: {period}, as `Period` in ../samples.ts, or {}.
-- With {guard, restAt}, stops sampling it unless it has done something since the period that ended then.
-- With {guard, describeInMs}, says when its lineage is to be recorded again: never, if that is 0.

if not isDeployed(request.guard) then return reply({ redeployed = true }) end
local network = record('network', request.guard.network)
local work = 'sample:' .. network.id

if request.describeInMs then
  local chore = 'describe:' .. network.id
  if request.describeInMs > 0 then schedule(chore, now + request.describeInMs) else unschedule(chore) end
  return reply({})
end

if request.restAt and (network.stirred or number(network.sampledAt) ~= request.restAt) then return reply({}) end
if request.restAt or not network.sampledAt then
  put(network, { sampledAt = false })
  unschedule(work)
  return reply({})
end

local from = number(network.sampledAt)
if now < from + request.everyMs then
  schedule(work, from + request.everyMs)
  return reply({})
end

local function growth(holder, counter)
  local amount = number(holder[counter]) - number(holder['sampled:' .. counter])
  add(holder, 'sampled:' .. counter, amount)
  return amount
end

local period = { from = from, to = now, stirred = network.stirred ~= nil, processed = 0, retries = 0 }
local startedAt = now - request.upMs
period.disturbedAt = tonumber(network.disturbedAt) or (from < startedAt and startedAt or nil)
for _, id in ipairs(request.nodes) do period.retries = period.retries + growth(record('node', id), 'failed') end
for _, id in ipairs(request.edges) do
  local edge = record('edge', id)
  local delivered, waitedMs = growth(edge, 'delivered'), growth(edge, 'waitedMs')
  period.processed = math.max(period.processed, delivered)
  if delivered > 0 then period.latencyMs = math.max(period.latencyMs or 0, waitedMs / delivered) end
end
put(network, { sampledAt = now, stirred = false, disturbedAt = false })
schedule(work, now + request.everyMs)
return reply({ period = period })
