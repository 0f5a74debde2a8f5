/* The write trace from C++: one write of each kind of value, and handles that end with their scope. */
#include <porthole.h>

#include <cstdio>
#include <vector>

enum class stance : int8_t { prone = -2 };

int main()
{
    ph_start(nullptr);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    {
        ph::world world(ph_world_open("sim", PH_ROLE_STANDALONE));
        std::vector<double> heights;
        ph_column_desc desc{};
        desc.world = world;
        desc.field = "height";
        desc.type = PH_F64;
        ph::column column(ph_track(desc));
        {
            PH_STAGE_SCOPE(world, "spawn");
            heights.push_back(1.5);
            ph_column_update(column, heights.data(), heights.size(), nullptr);
        }
        const ph_ref it = ph_obj(world, 0);
        const float aim[] = {0.1f, -1};
        PH_WROTE(it, "value", stance::prone);
        PH_WROTE(it, "value", heights.empty());
        PH_WROTE(it, "value", UINT64_MAX);
        PH_WROTE(it, "value", 0.1f);
        PH_WROTE(it, "value", 0.1L);
        PH_WROTE_VECTOR(it, "value", aim, 2);
    }
    ph_stop();
    return 0;
}
