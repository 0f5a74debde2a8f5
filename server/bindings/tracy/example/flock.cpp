/* A game that is instrumented for Tracy, and names nothing of Porthole. Usage: tracy_example [FRAMES] */
#include <tracy/Tracy.hpp>

#include <chrono>
#include <cstdlib>
#include <thread>
#include <vector>

static void steer(std::vector<double> &birds)
{
    ZoneScoped;
    ZoneValue(birds.size());
    for (double &bird : birds) {
        ZoneScopedNC("bird", tracy::Color::Orange);
        for (double other : birds) {
            bird += (other - bird) * 1e-5;
        }
    }
}

static void present()
{
    ZoneScopedN("wait for the display");
    std::this_thread::sleep_for(std::chrono::milliseconds(16));
}

int main(int argc, char **argv)
{
    long frames = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 3600;
    tracy::SetThreadName("Main");
    TracyMessageL("The flock takes off");
    std::vector<double> birds;
    for (long frame = 0; frame < frames; frame++) {
        if (birds.size() < 500) {
            birds.push_back(static_cast<double>(frame));
        }
        steer(birds);
        TracyPlot("Birds", static_cast<int64_t>(birds.size()));
        present();
        FrameMark;
    }
}
