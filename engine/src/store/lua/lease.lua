-- Leases one lane for a process. Request: {lane, terms}. Reply: {offer} or {waitMs}, or neither if it has no work.

local offer, at = tryLease(record('lane', request.lane), request.terms)
if offer then return reply({ offer = offer }) end
if at then schedule('lane:' .. request.lane, at) else unschedule('lane:' .. request.lane) end
return reply({ waitMs = at and at - now })
