/*
 * Recognises one card under two model keys. A key covers the device's name, which a new driver may
 * spell differently, and it cannot change without hiding what users have stored. So look-ups and
 * the tuner ask here whether another key's tuning is this card's. Binaries never carry over.
 */
#ifndef CLR_RECORDS_DEVICE_SAME_CARD_H
#define CLR_RECORDS_DEVICE_SAME_CARD_H

#include "records/device/identity.h"

/* A CPU is also the same one with fewer or more of its cores, so `is_cpu` ignores their number. */
bool clr_same_card(const clr_identity *a, const clr_identity *b, bool is_cpu);

#endif
