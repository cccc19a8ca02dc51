-- Suspends the deletion of bulk files for `forMs`, or with 0 ends that. Request: {holder, forMs}. Reply: {}.

call('ZADD', key('bulk-holds'), now + request.forMs, request.holder)
call('ZREMRANGEBYSCORE', key('bulk-holds'), '-inf', now)
return reply({})
