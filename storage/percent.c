#include "storage/percent.h"
#include <openssl/crypto.h>

size_t percent_decode(char *text)
{
    size_t length = 0;
    for (const char *next = text; *next; next++) {
        int high = *next == '%' ? OPENSSL_hexchar2int((unsigned char)next[1]) : -1;
        int low = high >= 0 ? OPENSSL_hexchar2int((unsigned char)next[2]) : -1;
        if (low < 0) {
            text[length++] = *next;
        } else {
            text[length++] = (char)(high << 4 | low);
            next += 2;
        }
    }
    text[length] = '\0';
    return length;
}
