/*
 * Preloaded into Slurm's programs, so that they listen on loopback alone. Slurm has no setting for
 * that: it binds to every address, or else to that of the machine's name.
 */
#include <netinet/in.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind_to_loopback(int fd, const struct sockaddr *address, socklen_t size) __asm__("bind");

int bind_to_loopback(int fd, const struct sockaddr *address, socklen_t size)
{
    struct sockaddr_in local;
    if (address->sa_family != AF_INET || size < sizeof local)
        return (int)syscall(SYS_bind, fd, address, size);
    memcpy(&local, address, sizeof local);
    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (int)syscall(SYS_bind, fd, &local, sizeof local);
}
