/* Counted references, so that assigning or passing a container shares it, as in Python.
 *
 * The counts are not atomic. What several threads read, a constant or a message with many
 * recipients, is reached through borrowed references, which count nothing: a Keeper holds the
 * count for all of them. */
#ifndef GRAFT_SHARED_H
#define GRAFT_SHARED_H
#include "errors.h"

#include <utility>
#include <vector>

namespace GRAFT_PRIVATE graft
{

struct AnyBox {
    enum State : uint32_t {
        plain,
        copied, /* it has not changed since a message was made of it */
        kept,   /* vertices share it */
    };

    virtual ~AnyBox() = default;
    void will_change();
    [[gnu::noinline]] void release()
    {
        if (--references == 0)
            delete this;
    }

    uint32_t references = 1;
    State state = plain;
};

class Keeper
{
  public:
    Keeper() = default;
    Keeper(Keeper &&) = default;
    ~Keeper() { clear(); }

    void swap(Keeper &other) noexcept { boxes.swap(other.boxes); }
    void take(AnyBox *box) { boxes.push_back(box); }
    void clear()
    {
        for (AnyBox *box : boxes)
            box->release();
        boxes.clear();
    }

  private:
    std::vector<AnyBox *> boxes;
};

template <class T> class Shared
{
  public:
    Shared() = default;
    Shared(const Shared &other) : bits(other.bits)
    {
        if (is_counted())
            box()->references++;
    }
    Shared(Shared &&other) noexcept : bits(std::exchange(other.bits, 0)) {}
    Shared &operator=(Shared other) noexcept
    {
        std::swap(bits, other.bits);
        return *this;
    }
    ~Shared()
    {
        if (is_counted())
            box()->release();
    }

    void create() { bits = reinterpret_cast<uintptr_t>(new Box) + counted; }
    void borrow(AnyBox *other) { bits = reinterpret_cast<uintptr_t>(static_cast<Box *>(other)); }
    void share(AnyBox *other)
    {
        other->references++;
        *this = {};
        borrow(other);
        bits += counted;
    }
    bool is_null() const { return bits == 0; }
    const T &operator*() const { return box()->value; }
    const T *operator->() const { return &box()->value; }
    /* For a change that the program cannot see. */
    T &storage() const { return box()->value; }

    T &changing() const
    {
        if (GRAFT_UNLIKELY(box()->state != AnyBox::plain))
            box()->will_change();
        return box()->value;
    }

    /* Makes this a borrowed reference. Returns whether the box is new to the keeper. */
    bool hand_to(Keeper &keeper)
    {
        if (!is_counted())
            return false;
        keeper.take(box());
        bits -= counted;
        return std::exchange(box()->state, AnyBox::kept) != AnyBox::kept;
    }

    struct Box final : AnyBox {
        T value;
    };
    Box *box() const { return reinterpret_cast<Box *>(bits & ~counted); }

  private:
    static constexpr uintptr_t counted = 1;
    bool is_counted() const { return (bits & counted) != 0; }

    uintptr_t bits = 0;
};

} // namespace graft
#endif
