-- Clears away part of a retired lane (`drain`), of a removed network's dead letters (`letters`), of a memory that was
-- dropped (`memory`), of a removed pipeline's `runs`, or of the entries that have expired in the table (`expiry`), in a node's memory (`forget`) or in
-- `telemetry` and `traces`. It stays due until nothing is left. Request: {kind, id}. Reply: {done}.

local STEP = 100

local function drainLane()
  local lane = record('lane', request.id)
  for _ = 1, STEP do
    local jobId = headJob(lane.id)
    if not jobId then
      removeQueue(lane.id)
      call('DEL', lane.key)
      return true
    end
    retireFrame(lane, frameAt(lane, jobId))
  end
  return false
end

local function drainLetters()
  local ids = call('ZRANGE', key('letters', request.id), 0, STEP - 1)
  for _, id in ipairs(ids) do removeLetter(request.id, record('letter', id)) end
  return #ids < STEP
end

local function forgetExpired()
  local expired = call('ZRANGE', key('table-expiry'), '-inf', now - EXPIRY_SWEEP_MS, 'BYSCORE', 'LIMIT', 0, STEP)
  for _, id in ipairs(expired) do
    call('ZREM', key('table-expiry'), id)
    if call('EXISTS', key('table', id)) == 0 then countSize({ key = id }) end
  end
  scheduleTableExpiry()
  return reply({ done = #expired < STEP })
end

local function drainMemory()
  local fields = call('HRANDFIELD', key('memory', request.id), STEP)
  for _, field in ipairs(fields) do dropEntry(request.id, field) end
  return #fields < STEP
end

local function forgetMemories()
  local expired = call('ZRANGE', key('forget', request.id), '-inf', now, 'BYSCORE', 'LIMIT', 0, 10 * STEP)
  for _, field in ipairs(expired) do
    call('ZREM', key('forget', request.id), field)
    dropEntry(request.id, field)
  end
  scheduleFirst('forget', request.id)
  return reply({ done = #expired < 10 * STEP })
end

-- Each run that is stirred finds that its pipeline has gone, and clears itself away.
local function drainRuns()
  local popped = call('ZPOPMIN', key('runs', request.id), STEP)
  for index = 1, #popped, 2 do stirRun(record('run', popped[index])) end
  return #popped < 2 * STEP
end

if request.kind == 'telemetry' then return reply({ done = expireTelemetry() }) end
if request.kind == 'traces' then return reply({ done = traces.expire(request.id) }) end
if request.kind == 'expiry' then return forgetExpired() end
if request.kind == 'forget' then return forgetMemories() end
local done = ({ drain = drainLane, letters = drainLetters, memory = drainMemory, runs = drainRuns })[request.kind]()
if done then unschedule(request.kind .. ':' .. request.id) end
return reply({ done = done })
