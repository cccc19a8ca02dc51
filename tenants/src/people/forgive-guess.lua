#!lua flags=allow-oom
-- Takes back the count of a password that was not wrong.
-- KEYS: the email address's counts, the network address's count
-- ARGV: network address
-- Returns nothing.
for _, count in ipairs({ { KEYS[1], ARGV[1] }, { KEYS[1], 'all' }, { KEYS[2], 'all' } }) do
  if redis.call('HINCRBY', count[1], count[2], -1) <= 0 then redis.call('HDEL', count[1], count[2]) end
end
