-- Replaces all that a node remembers. Request: {guard, node, writes}. Reply: {}, or {redeployed}.

if not isDeployed(request.guard) then return reply({ redeployed = true }) end
local node = record('node', request.node)
dropMemory(node)
writeMemory(node, request.writes)
return reply({})
