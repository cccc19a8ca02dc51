-- Reads one entry of telemetry, or a stretch of an index.
-- Request: {kind, id}, or {kind, index, start, stop, reverse, count, bytes} with bounds as ZRANGE BYLEX takes them.
-- Reply: {members, more}, and the value of each as data.

if request.id then
  local entry = readTelemetry(request.kind, request.id)
  if entry then attach(entry.value) end
  return reply({})
end

local index = key('telemetry-index', request.kind .. ':' .. request.index)
local command = { 'ZRANGE', index, request.start, request.stop, 'BYLEX', 'LIMIT', 0, request.count + 1 }
if request.reverse then command[#command + 1] = 'REV' end
local members, bytes = {}, 0
for _, member in ipairs(call(unpack(command))) do
  if #members == request.count or bytes > request.bytes then return reply({ members = members, more = true }) end
  local value = readTelemetry(request.kind, string.sub(member, TELEMETRY.positionLength + 1)).value
  members[#members + 1], bytes = member, bytes + #value
  attach(value)
end
return reply({ members = members })
