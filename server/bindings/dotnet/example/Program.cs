using Porthole;

Ph.Start("goblins");
Console.WriteLine($"The dashboard is at {Ph.Url}");
var goblin = new Goblin();
var who = Ph.Track(goblin);
Ph.AddProvider("Goblin", rows => rows.Add("Health", goblin.Health), who);
Ph.AddCommand("heal", (int amount = 50) => goblin.Health += amount);
while (goblin.Health > 0)
{
    using (Ph.Stage("combat")) goblin.Health -= 1;
    using (Ph.Zone("wait")) Thread.Sleep(16);
    Ph.Event("Combat", "Hit", $"{goblin.Health} left", who);
    Ph.Tick();
}

class Goblin { public int Health = 2000; }
