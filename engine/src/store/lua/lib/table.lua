-- The table. An entry has a sealed `value`, a `base` that changes with it, sealed increments in fields that start
-- with `+`, and a `version` that changes with either.

local function turnOf(laneId, epoch) return laneId .. ' ' .. epoch end

-- The lease whose turn it is. One that has ended loses its place.
local function currentTurn()
  while true do
    local turn = call('ZRANGE', key('table-queue'), 0, 0)[1]
    if not turn then return nil end
    local id, epoch = string.match(turn, '(%S+) (%d+)')
    local lane = record('lane', id)
    if number(lane.epoch) == tonumber(epoch) and number(lane.leaseUntil) > now then return turn end
    call('ZREM', key('table-queue'), turn)
  end
end

local function tableIsAsRead(reads)
  for _, read in each(reads) do
    if (call('HGET', key('table', read.key), 'version') or '') ~= read.version then return false end
  end
  return true
end

-- Whether the value, and the increments that were read with it, are still there.
local function canFold(entry, increment)
  for _, field in ipairs(increment.folds) do
    if call('HEXISTS', entry, field) == 0 then return false end
  end
  return (call('HGET', entry, 'base') or '') == increment.base
end

local function writeIncrement(entry, increment, version)
  if not canFold(entry, increment) then
    return call('HSET', entry, '+' .. version, data(increment.by), 'version', version)
  end
  for _, field in ipairs(increment.folds) do call('HDEL', entry, field) end
  call('HSET', entry, 'value', data(increment.total), 'base', version, 'version', version)
end

local function writeTable(writes)
  local version = writes[1] and nextInSequence()
  for _, write in ipairs(writes) do
    local entry = key('table', write.key)
    if write.increment then
      writeIncrement(entry, write.increment, version)
    else
      call('DEL', entry)
      if write.value then call('HSET', entry, 'value', data(write.value), 'base', version, 'version', version) end
    end
    if write.ttlMs then call('PEXPIRE', entry, write.ttlMs) end
  end
end
