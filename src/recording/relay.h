/* What `sonde record` and the relay agree on. Both come from one build, so this may change. */
#pragma once

#define RELAY_LIBRARY "libsonde-relay.so"

/* Names a file in the profile with the words to put before a rank's command, each ended by a zero
 * byte. The relay passes the name on in the second variable instead, so that it acts only once. */
#define RELAY_VARIABLE "SONDE_RELAYING"
#define RELAYED_VARIABLE "SONDE_RELAY_OF"

_Static_assert(sizeof RELAY_VARIABLE == sizeof RELAYED_VARIABLE, "one is written over the other");
