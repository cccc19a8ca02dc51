-- A node's log, newest first, from line number `from`. Request: {node, from, limit}. Reply: {lines, next}.

local newest = number(record('node', request.node).logged)
local from = math.min(request.from or newest, newest)
local lines = call('LRANGE', key('log', request.node), newest - from, newest - from + request.limit)
local more = #lines > request.limit and table.remove(lines)
return reply({ lines = lines, next = more and from - request.limit or nil })
