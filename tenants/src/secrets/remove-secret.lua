-- Removes a secret.
-- KEYS: the summaries, the values
-- ARGV: the name's digest
-- Returns 1 if there was one, else 0.
redis.call('HDEL', KEYS[2], ARGV[1])
return redis.call('HDEL', KEYS[1], ARGV[1])
