/* Counts the open connections, and ends them when the server stops. */
#include "http/connections.h"

#include "os/sockets.h"

#define CLOSING_GRACE_NS (50 * NS_PER_MS)

void connections_add(connections *self)
{
    os_lock(&self->lock);
    self->count++;
    os_unlock(&self->lock);
}

void connections_begin_removal(connections *self)
{
    os_lock(&self->lock);
}

void connections_end_removal(connections *self)
{
    self->count--;
    os_unlock(&self->lock);
}

bool connections_add_viewer(connections *self)
{
    os_lock(&self->lock);
    bool has_room = self->viewer_count < HTTP_MAX_VIEWERS;
    self->viewer_count += has_room;
    os_unlock(&self->lock);
    return has_room;
}

void connections_remove_viewer(connections *self)
{
    os_lock(&self->lock);
    self->viewer_count--;
    os_unlock(&self->lock);
}

bool connections_may_keep_alive(connections *self)
{
    os_lock(&self->lock);
    bool may = !self->is_closing && self->count - self->viewer_count <= HTTP_MAX_KEPT_ALIVE;
    os_unlock(&self->lock);
    return may;
}

bool connections_are_closing(connections *self)
{
    os_lock(&self->lock);
    bool is_closing = self->is_closing;
    os_unlock(&self->lock);
    return is_closing;
}

void connections_close_all(connections *self, const char *address, int port)
{
    os_lock(&self->lock);
    self->is_closing = true;
    os_shut_server_sockets(address, port, OS_SOCKET_READING);
    int64_t until_ns = os_monotonic_ns() + CLOSING_GRACE_NS;
    while (self->count > 0 && os_monotonic_ns() < until_ns) {
        os_unlock(&self->lock);
        os_sleep_ns(NS_PER_MS);
        os_lock(&self->lock);
    }
    os_shut_server_sockets(address, port, OS_SOCKET_BOTH);
    os_unlock(&self->lock);
}
