-- Clears away part of a retired lane (`drain`), of a removed network's dead letters (`letters`), or of what is known
-- of table entries that have expired (`expiry`). It stays due until nothing is left. Request: {kind, id}. Reply: {done}.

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

if request.kind == 'expiry' then return forgetExpired() end
local done = (request.kind == 'drain' and drainLane or drainLetters)()
if done then unschedule(request.kind .. ':' .. request.id) end
return reply({ done = done })
