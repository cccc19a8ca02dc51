-- Renews leases, or with a `leaseMs` of 0 gives them back. `start` records that the head message is about to run.
-- Request: {leases: [{lane, epoch}], leaseMs, start}. Reply: {held}, how many were still the caller's.

local held = 0
for _, lease in ipairs(request.leases) do
  local lane = record('lane', lease.lane)
  if number(lane.epoch) == lease.epoch and isBeingRead(lane) then
    held = held + 1
    if request.start then add(lane, 'starts', 1) end
    if request.leaseMs > 0 then
      holdLease(lane, request.leaseMs)
    else
      releaseLease(lane)
      put(lane, { starts = false })
      announce(lane)
    end
  end
end
return reply({ held = held })
