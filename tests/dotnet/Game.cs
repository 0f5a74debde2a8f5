// Uses the C# binding as a game does, in the C# that Mono's compiler knows. The first argument picks a scene, which
// prints what it saw for tests/support/csharp.js.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Porthole;

enum Mood : byte { Calm, Angry = 4 }

[Flags]
enum Gear { None = 0, Sword = 1, Shield = 4 }

struct Point { public float x, y, z; }

struct Stats { public short Luck; public double Weight; }

struct Spark
{
    [Traced(IsId = true)] public int Id;
    public float Heat;
}

class Weather { public int Heat; }

class Bullet
{
    public static Bullet Pooled;
    public int Speed = 1;

    ~Bullet() => Pooled = this;
}

class Creature
{
    long age = 3;

    public void Grow() => age++;
}

class Goblin : Creature
{
    public string Name = "Snag";
    [Traced(Editable = true, Min = 0, Max = 200)] public int Health = 100;
    public bool IsAwake;
    [Traced(Editable = true)] public Mood Mood { get; set; }
    public Gear Gear;
    [Traced(IsPosition = true)] public Point At;
    public Stats Stats;
    [Traced] public Goblin Target;
    [NotTraced] public int Secret = 1;

    [Command("hurt", Help = "Takes health")]
    string Hurt(byte amount = 10, Mood mood = Mood.Angry)
    {
        Health -= amount;
        Mood = mood;
        return $"{Health} {Mood}";
    }
}

static class Game
{
    static readonly FloatVariable Gravity = new FloatVariable("gravity", 9.8f, 0, 50);
    static readonly StringVariable Motto = new StringVariable("motto", "Grr");
    static readonly Ref Hero = new Ref(ulong.MaxValue - 1);
    static Goblin nobody = null;
    static int evaluated;

    static void Main(string[] arguments)
    {
        var hasStarted = Ph.Start(new PortholeConfig { App = "sharp", SampleHz = 1000, WhenFull = WhenFull.Wait });
        Console.WriteLine(Ph.Url);
        Console.WriteLine(Ph.SessionPath);
        switch (arguments[0])
        {
            case "record": Record(); break;
            case "callbacks": Callbacks(); break;
            case "trace": Trace(); break;
            case "finalizer": Finalizer(); break;
            case "serve": Serve(); break;
            case "await": Await(); break;
            case "nulls": Nulls(); break;
            case "garbage": Garbage(); break;
            case "crash": Explode(); break;
            case "absent": Absent(hasStarted); break;
        }
    }

    static void Say(params object[] words) => Console.WriteLine(string.Join(" ", words));

    static void Collect()
    {
        for (var i = 0; i < 2; i++)
        {
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, true, true);
            GC.WaitForPendingFinalizers();
        }
    }

    static void Run(string line, World world = default(World))
    {
        Ph.RunCommand(line, world);
        world.Tick();
        Ph.ReadAnswers(world).ForEach(it => Say(it.Line, it.Ok ? "=" : "!", it.Output));
    }

    static string RowsOf(string name) => string.Join(",",
        Ph.ReadSnapshot(Ph.ReadProviders().First(it => it.Name == name)).Select(row => $"{row.Name}={row.Text}"));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Explode()
    {
        throw new InvalidOperationException("No goblins"); // [throw]
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Record()
    {
        var heard = new List<string>();
        var output = Ph.AddLogOutput(it => heard.Add(it.Indent + it.Text), new LogChannel("Quests"));
        var list = new DrawList();
        Ph.NameThread("main");
        Hero.Name("Player", "Åsa");
        Ph.Event("Combat", "Hit", "100%s é 🙂", Hero, Severity.Warning); // [event]
        Ph.Event("Combat", "Long", new string('é', 9000));
        Ph.Event("Combat", null, null);
        for (var i = 0; i < 3; i++)
        {
            using (Ph.Zone()) // [zone]
            using (var zone = Ph.Zone("step" + i % 2))
            {
                zone.SetNumber(i);
            }
            Ph.Plot("Gold", i + 0.5);
        }
        using (var span = Ph.Span("Saves", "Load", "slot 1"))
        {
            span.End("done");
        }
        Ph.Marker("Boss");
        Ph.Message("Combat.Fire", Hero, amount: 7);
        Ph.Attach("save.bin", new byte[] { 1, 2, 3 });
        Ph.Log("Outer", channel: new LogChannel("Quests"));
        using (Ph.Indent())
        {
            Ph.Log("Inner", channel: new LogChannel("Quests"));
        }
        Ph.Log("Broken", Severity.Error); // [error]
        for (var i = 0; i < 2; i++)
        {
            Ph.Ensure(i < 0, "Negative");
        }
        using (var report = Ph.Report("Saves", "Load", "Slot 1"))
        using (var section = report.Section("Items"))
        {
            report.Add("No such item", Severity.Warning);
            section.End(Severity.Info);
        }
        Ph.Draw(Shape.Line(new Vec3(1, 2, 3), new Vec3(4, 5, 6)).Tint(0x102030).Pixels(3)
            .Transformed(new Placement(new Vec3(10, 0))));
        Ph.Draw(Shape.Text(new Vec3(7, 8), "Hé"));
        Ph.Tick();
        list.Update();
        var line = list.Lines.Single();
        Say(line.From.X, line.To.Z, line.Color.G, line.WidthPx, list.Texts.Single().Text);
        Ph.Draw(Shape.Polygon(new Vec3(0, 0), new Vec3(1, 0), new Vec3(0, 2)).Filled(1));
        Ph.Tick();
        list.Update();
        Say(list.Triangles.Select(it => it.Corners0.Y + it.Corners1.Y + it.Corners2.Y).Single());
        output.Dispose();
        Say(heard.ToArray<object>());
        var report1 = Ph.ReadReports().Single();
        Say(report1.Title, report1.Result, Ph.ReadEvents(limit: 1).Single().Where == Hero);
    }

    [Command]
    static void Greet(CommandCall call, Ref who, bool loudly, [RestOfLine] string words = "hello")
    {
        call.Print($"{who == Hero} {loudly} {words}");
    }

    // Nothing but Porthole refers to these closures or to their registrations.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference AddAndDrop(World world)
    {
        var goblin = new Goblin();
        Ph.AddProvider("Goblin", rows => rows.Add("Health", goblin.Health), world);
        Ph.AddCommands(goblin, world);
        return new WeakReference(goblin);
    }

    static void Callbacks()
    {
        Snapshot kept = null;
        CommandCall keptCall = null;
        AddAndDrop(World.Default);
        Hero.Name("Player", "Åsa");
        Ph.AddCommands(typeof(Game));
        Ph.AddCommand("explode", new Action<CommandCall>(call => { keptCall = call; Explode(); }));
        Ph.AddCommand("odd", new Action<DateTime>(when => { }));
        Ph.AddProvider("Faulty", rows => { kept = rows; rows.Add("First", true); Explode(); });
        var output = Ph.AddLogOutput(line => Explode());
        Collect();
        foreach (var line in new[] { "hurt", "hurt 5 calm", "hurt 300", "greet Åsa true good day", "greet 1 false", "explode" })
        {
            Run(line);
        }
        Say(RowsOf("Goblin"));
        Say(RowsOf("Faulty"));
        var number = 0;
        kept.Add("Late", 1);
        kept.Edit("Late", ref number);
        kept.Add("Late", Shape.Point(new Vec3(0, 0)));
        kept.AddTree("Late").AddBranch().AddShared("Late").AddNode("Late");
        kept.Summary("Late", "Late");
        kept.Nest().Dispose();
        keptCall.Print("Late");
        keptCall.Fail("Late");
        Run("gravity");
        Run("gravity 20");
        Run("motto Löök out");
        Gravity.Value = 99;
        Say(Gravity.Value, Motto.Value);
        output.Dispose();

        var first = World.Open("Level");
        var ofFirst = Task.Factory.StartNew(() => AddAndDrop(first), TaskCreationOptions.LongRunning).Result;
        var second = World.Open("Level");
        var ofSecond = Task.Factory.StartNew(() => AddAndDrop(second), TaskCreationOptions.LongRunning).Result;
        while (ofFirst.IsAlive)
        {
            Collect();
        }
        Run("hurt 1", second);
        second.Dispose();
        while (ofSecond.IsAlive)
        {
            Collect();
        }

        var client = World.Open("Client", WorldRole.Client);
        client.SetForwarding((peer, packet) => Say("sent", packet.Length > 0));
        Ph.AddCommand("win", new Action(Explode), world: client, serverOnly: true);
        Collect();
        Run("win", client);

        Ph.Stop();
        Ph.Start("again");
        Run("gravity");
    }

    static void Trace()
    {
        var litter = Enumerable.Range(0, 1000).Select(i => new byte[100]).ToList();
        var goblin = new Goblin();
        var chief = new Goblin();
        var sparks = new[] { new Spark { Id = 50 }, new Spark { Id = 51 } };
        Ph.Track(goblin, new Ref(7));
        Ph.Track(chief, new Ref(8));
        var weather = new Weather();
        Ph.TrackGlobals(weather);
        Ph.Track(new Spark[1]);
        var tracked = Ph.TrackArray(sparks, 2);
        Ph.Tick();
        litter.Clear();
        Collect();
        using (Ph.Stage("fight"))
        {
            goblin.Health = 60;
            goblin.IsAwake = true;
            goblin.Mood = Mood.Angry;
            goblin.Gear = Gear.Sword | Gear.Shield;
            goblin.At.y = 2.5f;
            goblin.Stats = new Stats { Luck = -3, Weight = 0.25 };
            goblin.Target = chief;
            goblin.Secret++;
            goblin.Grow();
            sparks[1].Heat = 4;
            Ph.Wrote(new Ref(9), "gold", 12);
        }
        Ph.Tick();
        sparks = new[] { sparks[1] };
        tracked.Update(sparks, 1);
        Collect();
        using (Ph.Stage("cool"))
        {
            sparks[0].Heat = 1;
            weather.Heat = 2;
            chief.Health = 0;
            Ph.Untrack(chief);
        }
        Ph.Tick();
        tracked.Dispose();
        GC.KeepAlive(weather);
        Say(Ph.RefOf(goblin).Id, Ph.RefOf(chief).HasObject);
    }

    static void Finalizer()
    {
        var goblin = new Goblin();
        // Mono takes any old word on a live thread's stack for a reference.
        var maker = new Thread(() => Ph.Track(new Bullet(), new Ref(1)));
        maker.Start();
        maker.Join();
        Ph.Track(goblin, new Ref(2));
        while (Bullet.Pooled == null)
        {
            Collect();
        }
        Ph.Tick();
        Say(Ph.RefOf(Bullet.Pooled).HasObject);
        Ph.Untrack(Bullet.Pooled);
        Say(Ph.Track(Bullet.Pooled, new Ref(3)).Id);
        using (Ph.Stage("reuse"))
        {
            Bullet.Pooled.Speed = 2;
            goblin.Health = 5;
        }
        Ph.Tick();
        GC.KeepAlive(goblin);
    }

    static void Serve()
    {
        var goblin = new Goblin();
        var seen = new List<object>();
        Ph.Track(goblin, new Ref(7));
        Ph.AddProvider("Goblin", rows => rows.Edit("Name", ref goblin.Name));
        World.Default.SetTimeControl(new TimeControl(isPaused => seen.Add(isPaused)) { SetScale = scale => seen.Add(scale) });
        World.Default.SetActions(new ObjectActions { Select = it => seen.Add(it.Id) });
        Collect();
        Ph.Tick();
        Say("ready");
        for (var input = Task.Run(() => Console.ReadLine()); !input.Wait(2);)
        {
            Ph.Tick();
        }
        Say(goblin.Health, goblin.Mood, goblin.Name, string.Join(" ", seen));
    }

    static async Task Load(Task resume)
    {
        using (Ph.Span("Saves", "Load", "awaited"))
        {
            await resume;
        }
    }

    static async Task Hop(Task resume)
    {
        using (Ph.Zone("hop"))
        {
            await resume;
        }
    }

    static async Task Stay(Task resume)
    {
        using (Ph.Zone("stay")) // [stay]
        {
            await resume;
        }
    }

    static async Task Loop()
    {
        await Task.CompletedTask;
        using (Ph.Zone("frame"))
        {
            Ph.Tick();
        }
    }

    static void Await()
    {
        var elsewhere = new TaskCompletionSource<int>();
        var tasks = new[] { Load(elsewhere.Task), Hop(elsewhere.Task) };
        var thread = new Thread(() => elsewhere.SetResult(0));
        thread.Start();
        thread.Join();
        Task.WaitAll(tasks);

        // An engine resumes its scripts on the thread that ticks.
        var here = new TaskCompletionSource<int>();
        var stay = Stay(here.Task);
        Ph.Tick();
        here.SetResult(0);
        stay.Wait();
        Loop().Wait();
    }

    static void Nulls()
    {
        var caught = 0;
        ThreadStart fault = () =>
        {
            for (var i = 0; i < 500; i++)
            {
                try
                {
                    using (Ph.Zone("fault"))
                    {
                        Thread.SpinWait(2000);
                        nobody.Health++;
                    }
                }
                catch (NullReferenceException)
                {
                    Interlocked.Increment(ref caught);
                }
                if (i % 100 == 0)
                {
                    GC.Collect();
                }
            }
        };
        var worker = new Thread(fault);
        Ph.Tick();
        worker.Start();
        fault();
        worker.Join();
        Say(caught);
    }

    static void Garbage()
    {
        var goblin = new Goblin();
        Ph.Track(goblin);
        var before = 0L;
        for (var i = 0; i < 2000; i++)
        {
            before = i == 10 ? GC.GetAllocatedBytesForCurrentThread() : before;
            using (Ph.Zone("zone"))
            using (Ph.Stage("stage"))
            {
                goblin.Health++;
                Ph.Event("Source", "Category", "Fixed", Hero);
                Ph.Log("Fixed");
                Ph.Plot("Plot", i);
                Ph.Wrote(Hero, "field", i);
                Ph.Draw(Shape.Sphere(new Vec3(i, 0), 1).Tint(Palette.Red));
            }
            Ph.Tick();
        }
        var allocated = GC.GetAllocatedBytesForCurrentThread() - before;
        Say(allocated);
        GC.KeepAlive(goblin);
    }

    static void Absent(bool hasStarted)
    {
        Ph.Event("Source", "Category", $"{evaluated++}");
        using (Ph.Zone())
        using (Ph.Stage("stage"))
        using (Ph.Span("Source", "Category"))
        using (Ph.AddProvider("Rows", rows => { }))
        using (Ph.Report("Source", "Type", "Title").Section("Section"))
        using (World.Open("Level"))
        {
            Ph.Track(new Goblin());
            Gravity.Value = 20;
            Motto.Value = "Hush";
            Ph.Tick();
        }
        Say(hasStarted, evaluated, Gravity.Value, Motto.Value, Ph.Ensure(false), Ph.ReadEvents().Count);
    }
}
