-- Makes every group that a node holds due at once. Request: {node}. Reply: {}.

local alarms = key('alarm', request.node)
call('ZUNIONSTORE', alarms, 1, alarms, 'WEIGHTS', 0)
scheduleFirst('alarm', request.node)
return reply({})
