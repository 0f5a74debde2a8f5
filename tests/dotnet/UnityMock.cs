// The little of Unity's API that the package uses, and a program that drives its component as Unity would.
using System;
using System.Reflection;

namespace AOT
{
    public sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }
}

namespace UnityEngine.Scripting
{
    public class PreserveAttribute : Attribute { }
}

namespace UnityEngine
{
    public enum LogType { Error, Assert, Warning, Log, Exception }
    public struct Vector2 { public float x, y; }
    public struct Vector3 { public float x, y, z; }
    public struct Quaternion { public float x, y, z, w; }

    public sealed class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) { }
    }

    public class MonoBehaviour
    {
        public object gameObject => this;
        public static void DontDestroyOnLoad(object target) { }
    }

    public static class Time
    {
        public static int frameCount { get; set; }
    }

    public static class Application
    {
        public delegate void LogCallback(string condition, string stackTrace, LogType type);
        public static event LogCallback logMessageReceivedThreaded;
        public static string productName => "Goblin Wars";
        public static string version => "1.2";
        public static string persistentDataPath => ".";
        public static bool isEditor => true;
        public static bool runInBackground => false;
        public static void Raise(string text, string stack, LogType type) => logMessageReceivedThreaded?.Invoke(text, stack, type);
    }

    public static class Debug
    {
        public static void Log(string text) => Application.Raise(text, "", LogType.Log);
        public static void LogWarning(string text) => Application.Raise(text, "", LogType.Warning);
    }
}

static class Editor
{
    static void Send(Porthole.PortholeRunner runner, string message) =>
        runner.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(runner, null);

    static void Play()
    {
        var runner = new Porthole.PortholeRunner();
        var twin = new Porthole.PortholeRunner();
        Send(runner, "OnEnable");
        Send(twin, "OnEnable");
        Send(twin, "OnDisable");
        Console.WriteLine(Porthole.Ph.SessionPath);
        Porthole.Ph.AddLogOutput(line => { });
        for (UnityEngine.Time.frameCount = 40; UnityEngine.Time.frameCount < 42; UnityEngine.Time.frameCount++)
        {
            Send(runner, "Update");
            Porthole.Ph.Event("Game", "Frame", "Updated");
        }
        UnityEngine.Application.Raise("No target", "UnityEngine.Debug:LogError (object)\n" +
            "Goblin:Attack (int) (at Assets/Goblin.cs:12)\nArena.Update () (at Assets/Arena.cs:30)\n", UnityEngine.LogType.Error);
        if (AppDomain.CurrentDomain.FriendlyName == "orderly")
        {
            Send(runner, "OnDisable");
        }
    }

    // The second domain is unloaded with Porthole still running.
    static void Main()
    {
        foreach (var name in new[] { "orderly", "sudden", "orderly" })
        {
            var domain = AppDomain.CreateDomain(name);
            domain.DoCallBack(Play);
            AppDomain.Unload(domain);
        }
    }
}
