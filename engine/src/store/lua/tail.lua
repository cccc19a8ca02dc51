-- Has commits copy an edge's frames for `forMs`, and reads the copies after number `after`, oldest first.
-- Request: {guard, edge, after, forMs}. Reply: {last, gap} with the frames as its data, or {redeployed}.

if not isDeployed(request.guard) then return reply({ redeployed = true }) end
local edge = record('edge', request.edge)
local lapsed = number(edge.tailedUntil) < now
if number(edge.tailedUntil) < now + request.forMs / 2 then put(edge, { tailedUntil = now + request.forMs }) end

local last = number(edge.tailed)
local wanted = last - math.min(request.after or last, last)
local copies = wanted > 0 and call('LRANGE', key('tail', edge.id), 0, wanted - 1) or {}
for index = #copies, 1, -1 do attach(copies[index]) end
return reply({ last = last, gap = #copies < wanted or (lapsed and request.after ~= nil) })
