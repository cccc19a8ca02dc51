-- Stores a secret, unless it is new and the tenant has as many as it may.
-- KEYS: the summaries, the values
-- ARGV: the name's digest, sealed summary, sealed value, the most secrets
-- Returns 1 if it was stored, else 0.
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 and redis.call('HLEN', KEYS[1]) >= tonumber(ARGV[4]) then
  return 0
end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('HSET', KEYS[2], ARGV[1], ARGV[3])
return 1
