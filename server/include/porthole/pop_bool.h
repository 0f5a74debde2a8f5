/* Gives the game back its own bool, true and false, after push_bool.h. */
#ifdef PH_BOOL_IS_PUSHED_
#undef PH_BOOL_IS_PUSHED_
#pragma pop_macro("bool")
#pragma pop_macro("true")
#pragma pop_macro("false")
#endif
