#!lua flags=allow-oom
-- Counts a password as wrong before it is checked, so that guesses sent at once cannot pass a limit.
-- KEYS: the email address's counts, the network address's count
-- ARGV: network address, window in ms, limit for the pair, limit for the email address, limit for the network address
-- Returns 0, or how many ms to wait.
local counts = { { KEYS[1], ARGV[1] }, { KEYS[1], 'all' }, { KEYS[2], 'all' } }
for index, count in ipairs(counts) do
  if tonumber(redis.call('HGET', count[1], count[2]) or 0) >= tonumber(ARGV[2 + index]) then
    return math.max(1, redis.call('PTTL', count[1]))
  end
end
for _, count in ipairs(counts) do
  redis.call('HINCRBY', count[1], count[2], 1)
  redis.call('PEXPIRE', count[1], ARGV[2], 'NX')
end
return 0
