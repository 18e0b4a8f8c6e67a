use std::rc::Rc;

use rtype::*;

/// Naming `ABSENT` compiles only for a type that lacks the trait.
macro_rules! lacking {
    ($name:ident, $trait:ident) => {
        trait $name<Why> {
            const ABSENT: () = ();
        }
        impl<T> $name<()> for T {}
        impl<T: $trait> $name<u8> for T {}
    };
}

lacking!(NotSend, Send);
lacking!(NotSync, Sync);

macro_rules! stay_on_their_thread {
    ($($ty:ty),*) => {$(
        const _: ((), ()) = (<$ty as NotSend<_>>::ABSENT, <$ty as NotSync<_>>::ABSENT);
    )*};
}

stay_on_their_thread!(Value, ValueMut, Any, Owned, Guard, GuardMut, Builder, Patch);
stay_on_their_thread!(FieldValues, FieldValuesMut, Elements, ElementsMut, Entries, EntriesMut);
stay_on_their_thread!(Args, Func, BoundMethod, BoundMethodMut, SendError);
const _: () = <SendAny as NotSync<_>>::ABSENT;

fn send_a_counted_pointer() {
    SendAny::new(Rc::new(1));
}

fn replace_the_content(sent: SendAny) {
    *sent = Any::new(Rc::new(1));
}

fn main() {}
