-- A node's runs, newest first, from below the place `before`. Request: {node, state, before, limit}.
-- Reply: {ids, next}, with the sealed record of each. A page may be short, if few of those looked at were in `state`.

local LOOK_AT = 5000
local top = request.before and '(' .. request.before or '+inf'
local found = call('ZRANGE', key('runs', request.node), top, '-inf', 'BYSCORE', 'REV', 'LIMIT', 0, LOOK_AT, 'WITHSCORES')
local ids = {}
for index = 1, #found, 2 do
  local run = key('run', found[index])
  if not request.state or call('HGET', run, 'state') == request.state then
    if #ids == request.limit then return reply({ ids = ids, next = found[index - 1] }) end
    ids[#ids + 1] = found[index]
    attach(call('HGET', run, 'sealed'))
  end
end
return reply({ ids = ids, next = #found == 2 * LOOK_AT and found[#found] or nil })
