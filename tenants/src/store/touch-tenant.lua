#!lua flags=allow-oom
-- Tells every server that its snapshot of a tenant is out of date.
-- KEYS: tenants, revisions
-- ARGV: tenant id, channel, hint
-- Returns nothing.
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then redis.call('HINCRBY', KEYS[2], ARGV[1], 1) end
redis.call('PUBLISH', ARGV[2], ARGV[3])
