-- Deletes dead letters, or replaces the content of one that still has `revision`.
-- Request: {networkUid, ids} or {networkUid, ids: [id], revision, content: {data, bulk}}. Reply: {changed}, a count, or {expired}.

local changed = 0
if request.content and not bulkIsKept(request.content.bulk) then return reply({ expired = true }) end
for _, id in ipairs(request.ids) do
  local letter = call('ZSCORE', key('letters', request.networkUid), id) and record('letter', id)
  if letter and not request.content then
    removeLetter(request.networkUid, letter)
    changed = changed + 1
  elseif letter and letter.revision == request.revision then
    storeLetter(letter, request.content)
    changed = changed + 1
  end
end
return reply({ changed = changed })
