-- Backpressure. A gate is {edges, limit}: one edge, or all the edges of a cycle. `request.quota` is the tenant's, in bytes.

local SEEN_KEY_BYTES, HOUR_MS = 213, 3600000
local MEMORY_SHARE = 0.7

local function depthOf(gate)
  local depth = 0
  for _, id in ipairs(gate.edges) do depth = depth + number(record('edge', id).depth) end
  return depth
end

local function queuedBytes() return number(call('HGET', usageKey, 'bytes')) end

-- Splits can multiply what the door let in, so far past the quota a node also waits for its edges to empty.
local function isSwollen() return queuedBytes() > 2 * request.quota end

-- How many messages the lane's node may send now. With no room, the lane is announced again when some is made.
local function roomFor(lane)
  local room, swollen = 1e9, isSwollen()
  for _, gate in ipairs(cjson.decode(edgeOf(lane).gates)) do
    room = math.min(room, (swollen and 1 or gate.limit) - depthOf(gate))
    if room <= 0 then
      for _, id in ipairs(gate.edges) do call('SADD', key('blocked', id), lane.id) end
      return 0
    end
  end
  return room
end

local function seenBytesKey(hoursAgo) return key('seen-bytes', math.floor(now / HOUR_MS) - hoursAgo) end

local function countSeenKeys(count)
  call('INCRBY', seenBytesKey(0), count * SEEN_KEY_BYTES)
  call('PEXPIRE', seenBytesKey(0), 25 * HOUR_MS)
end

local function seenBytes()
  local keys, total = {}, 0
  for hoursAgo = 0, 24 do keys[hoursAgo + 1] = seenBytesKey(hoursAgo) end
  for _, bytes in ipairs(call('MGET', unpack(keys))) do total = total + number(bytes) end
  return total
end

local function redisHasRoom(bytes)
  local info = call('INFO', 'memory')
  local function figure(name) return number(string.match(info, '\n' .. name .. ':(%d+)')) end
  local most = figure('maxmemory') > 0 and figure('maxmemory') or figure('total_system_memory')
  return most == 0 or figure('used_memory') + bytes <= most * MEMORY_SHARE
end

-- Why new messages cannot be let in, if they cannot. An empty edge takes a batch of any size.
-- What a node sends as it settles its input is `draining`: like any other node's output, it is not held to the door's
-- limits on bytes, or a full tenant could never empty.
local function fullness(gates, messages, bytes, draining)
  for _, gate in ipairs(cjson.decode(gates)) do
    local depth = depthOf(gate)
    if depth > 0 and depth + messages > gate.limit then return { cause = 'edge', edge = gate.edges[1] } end
    if depth > 0 and draining and isSwollen() then return { cause = 'quota' } end
  end
  if draining then return nil end
  if queuedBytes() + seenBytes() + bytes > request.quota then return { cause = 'quota' } end
  if not redisHasRoom(bytes) then return { cause = 'memory' } end
end
