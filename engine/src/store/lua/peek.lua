-- Reads a lane without taking it. Request: {lane, max, bytes, from}. Reply: a view of the lane.

request.tellMore = true
return reply(viewOf(record('lane', request.lane), request))
