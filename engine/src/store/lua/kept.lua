-- The frames that were kept for an edge, oldest first, from a place in its network's ring.
-- Request: {networkUid, edge, since, untilMs, after, bytes}, where `after` is the last id read at the time `since`.
-- Reply: {frames}, with `last`: {at, id} if there is more.

local STEP = 1000
local ring = key('kept-ring', request.networkUid)
local rank = request.after and call('ZRANK', ring, request.after)
local start = rank and rank + 1 or call('ZCOUNT', ring, '-inf', string.format('(%d', request.since))
local entries = call('ZRANGE', ring, start, start + STEP, 'WITHSCORES')

local frames, bytes, last = {}, 0, nil
for index = 1, #entries, 2 do
  local id, at = entries[index], tonumber(entries[index + 1])
  if at > request.untilMs then break end
  if index > 2 * STEP or bytes >= request.bytes then return reply({ frames = frames, last = last }) end
  local seen = request.after and at == request.since and id <= request.after
  if not seen and call('HGET', key('kept', id), 'edge') == request.edge then
    local text = call('HGET', key('kept', id), 'data')
    frames[#frames + 1], bytes = attach(text), bytes + #text
  end
  last = { at = at, id = id }
end
return reply({ frames = frames })
