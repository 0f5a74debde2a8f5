// Call sites, which C#'s caller attributes describe anew in each call, and the native forms that are kept for them.
using System;
using System.Collections.Concurrent;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Porthole
{
    internal sealed unsafe class Site
    {
        private const int MaxSites = 32768;
        private const int Buckets = 4096;
        private const int MaxChain = 8;

        private static readonly ConcurrentDictionary<Key, Site> ByText = new ConcurrentDictionary<Key, Site>();

        // Literals are the same object in every call, so they are found here without reading their letters.
        private static readonly Site[] ByReference = new Site[Buckets];
        private static int count;

        /// <summary>The id of this site's zones, or 0 before the first.</summary>
        public volatile uint ZoneId;

        /// <summary>This is set for a zone in an async method or an iterator.</summary>
        [AllowNull, MaybeNull]
        public SuspendableZone Suspendable;

        private readonly Key key;
        private readonly int chainLength;
        private readonly ph_site* native;
        [AllowNull, MaybeNull]
        private readonly Site next;

        private Site(Key key, [AllowNull] Site next)
        {
            this.key = key;
            this.next = next;
            chainLength = 1 + (next?.chainLength ?? 0);
            native = (ph_site*)Marshal.AllocHGlobal(sizeof(ph_site));
            *native = new ph_site
            {
                source = Utf8.Allocate(key.Source),
                category = Utf8.Allocate(key.Category),
                file = Utf8.Allocate(key.File),
                line = key.Line,
            };
            Native.ph_site_keep(native);
        }

        /// <summary>Gives null once too many sites are kept.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        [return: MaybeNull]
        public static Site Find(string source, string category, string file, int line)
        {
            for (var it = ByReference[BucketOf(source, file, line)]; it != null; it = it.next)
            {
                if (it.key.Line == line && ReferenceEquals(it.key.Source, source) &&
                    ReferenceEquals(it.key.File, file) && ReferenceEquals(it.key.Category, category))
                {
                    return it;
                }
            }
            return FindByText(source, category, file, line);
        }

        /// <summary>Gives a kept site, or else <paramref name="room"/> with strings from the scope.</summary>
        public static ph_site* Of(Utf8 utf8, ph_site* room, string source, string category, string file, int line)
        {
            var kept = Find(source, category, file, line);
            if (kept != null)
            {
                return kept.native;
            }
            *room = new ph_site
            {
                source = utf8.Of(source),
                category = utf8.Of(category),
                file = utf8.Of(file),
                line = line,
            };
            return room;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static int BucketOf([AllowNull] string source, [AllowNull] string file, int line) =>
            (line * 61 + (source?.Length ?? 0) * 7 + (file?.Length ?? 0) * 131) & (Buckets - 1);

        [return: MaybeNull]
        private static Site FindByText(string source, string category, string file, int line)
        {
            var key = new Key(source, category, file, line);
            if (ByText.TryGetValue(key, out var site) || count >= MaxSites)
            {
                return site;
            }
            lock (ByText)
            {
                if (!ByText.TryGetValue(key, out site))
                {
                    var bucket = BucketOf(source, file, line);
                    site = new Site(key, ByReference[bucket]);
                    ByText[key] = site;
                    count++;
                    if (site.chainLength <= MaxChain)
                    {
                        Volatile.Write(ref ByReference[bucket], site);
                    }
                }
                return site;
            }
        }

        private readonly struct Key : IEquatable<Key>
        {
            public readonly string Source;
            public readonly string Category;
            public readonly string File;
            public readonly int Line;

            public Key([AllowNull] string source, [AllowNull] string category, [AllowNull] string file, int line)
            {
                Source = source ?? "";
                Category = category ?? "";
                File = file ?? "";
                Line = line;
            }

            public bool Equals(Key other) =>
                Line == other.Line && Source == other.Source && Category == other.Category && File == other.File;

            public override bool Equals([AllowNull] object obj) => obj is Key && Equals((Key)obj);

            public override int GetHashCode() =>
                ((Source.GetHashCode() * 31 + Category.GetHashCode()) * 31 + File.Length) * 31 + Line;
        }
    }
}
