/* The seed of the fuzzers that read a module. Its frames are of each kind: fixed, sized at run time, and realigned. */
void sample_use(void *memory);
int sample_fixed(int size);
void sample_variable(int size);
void sample_realigned(int size);

int sample_fixed(int size)
{
    char memory[40];
    if (size > 0) {
        sample_use(memory);
    }
    return size;
}

void sample_variable(int size)
{
    sample_use(__builtin_alloca((unsigned)size));
}

void sample_realigned(int size)
{
    _Alignas(64) char memory[64];
    sample_use(memory);
    sample_use(__builtin_alloca((unsigned)size));
}
