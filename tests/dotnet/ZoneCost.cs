// Prints what a zone and an event cost from C#, as JSON. It measures as tests/bench/zone_cost.c does.
using System.Diagnostics;
using Porthole;

const int CallsPerFrame = 1000;
const int Frames = 700;

Ph.Start(new PortholeConfig { Port = PortholeConfig.NoPort });
var (zone, zoneBytes) = Measure(Zones);
var (fixedEvent, eventBytes) = Measure(Events);
Console.WriteLine(System.Text.Json.JsonSerializer.Serialize(new { zone, zoneBytes, fixedEvent, eventBytes, dropped = Ph.Dropped }));

static void Zones()
{
    for (var i = 0; i < CallsPerFrame; i++)
    {
        using var zone = Ph.Zone("scoped");
    }
}

static void Events()
{
    for (var i = 0; i < CallsPerFrame; i++)
    {
        Ph.Event("Combat", "Hit", "The goblin was hit");
    }
}

// The first half of the frames lets the JIT compiler optimize.
static (double, long) Measure(Action frame)
{
    var costs = new double[2 * Frames];
    var bytes = 0L;
    for (var i = 0; i < costs.Length; i++)
    {
        var allocated = GC.GetAllocatedBytesForCurrentThread();
        var start = Stopwatch.GetTimestamp();
        frame();
        costs[i] = (Stopwatch.GetTimestamp() - start) * 1e9 / Stopwatch.Frequency / CallsPerFrame;
        bytes += i >= Frames ? GC.GetAllocatedBytesForCurrentThread() - allocated : 0;
        Ph.Tick();
        Ph.Flush();
    }
    return (costs.Skip(Frames).Order().ElementAt(Frames / 2), bytes);
}
