-- Drops an edge's backlog. Request: {guard, edge, lanes}. Reply: {purged}, or {redeployed}.

if not isDeployed(request.guard) then return reply({ redeployed = true }) end
local edge = record('edge', request.edge)
local purged = number(edge.depth)
dropLanes(edge)
setLaneCount(edge, request.lanes)
return reply({ purged = purged })
