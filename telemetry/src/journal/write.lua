-- Stores entries of telemetry, and publishes the events of those that it stores.
-- Request: {entries: [{kind, id, value, keepMs, at?, indexes?, events?, replaces?}]}, where `value` is an index of data.
-- With no `replaces`, an entry whose id is taken is passed over. Otherwise that is the SHA-1 of the value that was read,
-- or '' for none, and if any differs nothing is written. Reply: {changed} or {}.

for _, entry in each(request.entries) do
  if entry.replaces then
    local was = readTelemetry(entry.kind, entry.id)
    -- No two seals are alike, so this is the same request, resent after a lost reply.
    if was and was.value == data(entry.value) then return reply({}) end
    if (was and redis.sha1hex(was.value) or '') ~= entry.replaces then return reply({ changed = true }) end
  end
end

local _, before = telemetryBytes()
for _, entry in each(request.entries) do
  if entry.replaces or call('HEXISTS', telemetryKey(entry.kind, entry.id), entry.id) == 0 then
    entry.value = data(entry.value)
    keepTelemetry(entry)
    publish(entry.events)
  end
end
trimTelemetry(select(2, telemetryBytes()) - before)
return reply({})
