// Runs Porthole in Unity.
#if UNITY_5_3_OR_NEWER
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Text.RegularExpressions;
using UnityEngine;

namespace Porthole
{
    /// <summary>
    /// Put one in the first scene. It starts Porthole, ticks it, passes Unity's log on, and stops it before the scripts
    /// are reloaded. The native library stays loaded through a reload, and would otherwise call code that is gone.
    /// </summary>
    [DefaultExecutionOrder(-32000)]
    public sealed class PortholeRunner : MonoBehaviour
    {
#if PORTHOLE
        private static readonly Regex FramePattern =
            new Regex(@"^(.+?) ?\(.*?\)(?: \(at (.+):(\d{1,9})\))?\r?$", RegexOptions.Multiline);
        private static LogChannel channel;

        private bool isOwner;
        private bool hasFrame;

        // Unity disables a component before a reload and enables it again after, so each load gets its own session.
        private void OnEnable()
        {
            isOwner = !Ph.IsRunning && Ph.Start(new PortholeConfig
            {
                App = Application.productName,
                Build = Application.version,
                Dir = Path.Combine(Application.persistentDataPath, "porthole-sessions"),
                HangSeconds = Application.isEditor || !Application.runInBackground ? PortholeConfig.Never : 0,
            });
            if (!Ph.IsRunning)
            {
                if (Ph.LastError.Length > 0)
                {
                    Debug.LogWarning("Porthole did not start: " + Ph.LastError);
                }
                return;
            }
            if (isOwner)
            {
                DontDestroyOnLoad(gameObject);
                channel = new LogChannel("Unity");
                hasFrame = false;
                Application.logMessageReceivedThreaded += PassOn;
                Debug.Log("Porthole is at " + Ph.Url);
            }
        }

        // This runs before the game's own scripts, so it ends the frame before.
        private void Update()
        {
            if (!isOwner)
            {
                return;
            }
            if (hasFrame)
            {
                Ph.Tick();
            }
            hasFrame = true;
            World.Default.SetFrame(Time.frameCount);
        }

        private void OnDisable()
        {
            if (isOwner)
            {
                isOwner = false;
                Application.logMessageReceivedThreaded -= PassOn;
                Ph.Stop();
            }
        }

        private static void PassOn(string text, string stack, LogType type)
        {
            var frames = new List<Frame>();
            foreach (Match it in FramePattern.Matches(stack ?? ""))
            {
                var line = it.Groups[3].Success ? int.Parse(it.Groups[3].Value, CultureInfo.InvariantCulture) : 0;
                if (!it.Value.StartsWith("UnityEngine.Debug", System.StringComparison.Ordinal))
                {
                    frames.Add(new Frame(it.Groups[1].Value.Replace(':', '.'), it.Groups[2].Value, line));
                }
            }
            Stacks.Log(text, SeverityOf(type), default(Ref), channel, frames);
        }

        private static Severity SeverityOf(LogType type)
        {
            switch (type)
            {
                case LogType.Log:
                    return Severity.Info;
                case LogType.Warning:
                    return Severity.Warning;
                default:
                    return Severity.Error;
            }
        }
#endif
    }
}
#endif
