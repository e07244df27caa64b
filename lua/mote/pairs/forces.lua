-- The forces between particles.
return require("mote.force").api
