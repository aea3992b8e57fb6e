/* Closing a socket that has unread data resets it, and a client that is still sending then loses
 * the refusal that it was sent. So what it sends is read and dropped for a while. */
#ifndef SERVICE_LINGER_H
#define SERVICE_LINGER_H

/* Returns at once. The caller still closes its own descriptor. */
void linger_on(int socket);
#endif
