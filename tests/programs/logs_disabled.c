/* With Porthole compiled out, prints what a soft assertion yields and how often it evaluated each argument. */
#define PORTHOLE_DISABLE
#include <porthole.h>

#include <stdio.h>

int main(void)
{
    int conditions = 0;
    int others = 0;
    bool first = PH_ENSURE(ph_in(PH_DEFAULT_WORLD), ++conditions == 1, "%d", ++others);
    bool second = PH_ENSURE(ph_in(PH_DEFAULT_WORLD), ++conditions == 1, "%d", ++others);
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "%d", ++others);
    printf("%d %d %d %d\n", first, second, conditions, others);
    return 0;
}
