-- Queues a lease for its turn at the table, which lasts as long as the lease.
-- Request: {lane, epoch}. Reply: {turn}: `yours`, `wait`, or `lost` if the lease has ended.

local lane = leasedRecord(request.lane)
if number(lane.epoch) ~= request.epoch or not (lane.sealed or isBeingRead(lane)) then return reply({ turn = 'lost' }) end
local turn = turnOf(request.lane, request.epoch)
if not call('ZSCORE', key('table-queue'), turn) then call('ZADD', key('table-queue'), nextInSequence(), turn) end
return reply({ turn = currentTurn() == turn and 'yours' or 'wait' })
