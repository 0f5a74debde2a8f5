// The attributes that a game puts on its members, and those that older runtimes lack.
using System;

namespace Porthole
{
    /// <summary>Makes a method a command, once its class or object is given to <c>Ph.AddCommands</c>.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    public sealed class CommandAttribute
#if UNITY_5_3_OR_NEWER
        : UnityEngine.Scripting.PreserveAttribute // Only reflection calls the method, so Unity would strip it.
#else
        : Attribute
#endif
    {
        /// <summary>Takes one word, such as "bot.heal". The default is the method's name in lower case.</summary>
        public CommandAttribute(string name = "")
        {
            Name = name;
        }

        /// <summary>What is typed to run it.</summary>
        public string Name { get; }

        /// <summary>A sentence on what it does.</summary>
        public string Help { get; set; } = "";

        /// <summary>Has it run on the server when it is typed on a client.</summary>
        public bool ServerOnly { get; set; }
    }

    /// <summary>Gives a command's last string parameter the rest of the line, with no need for quotes.</summary>
    [AttributeUsage(AttributeTargets.Parameter)]
    public sealed class RestOfLineAttribute : Attribute
    {
    }

    /// <summary>
    /// Says how to show a field or an auto-property of a tracked object. On a reference, it traces which tracked object
    /// that refers to.
    /// </summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class TracedAttribute : Attribute
    {
        /// <summary>People read the raw value times this.</summary>
        public double Scale { get; set; }

        /// <summary>What follows the number, such as "m/s".</summary>
        public string Unit { get; set; } = "";

        /// <summary>Lets the dashboard change it, inside the world's tick or poll.</summary>
        public bool Editable { get; set; }

        /// <summary>The least that an edit may be. With Max also 0, there is no range.</summary>
        public double Min { get; set; }

        /// <summary>The most that an edit may be.</summary>
        public double Max { get; set; }

        /// <summary>Has the World page draw the object at this vector.</summary>
        public bool IsPosition { get; set; }

        /// <summary>This integer is the object's id.</summary>
        public bool IsId { get; set; }

        /// <summary>In an array, only the elements in which this is not zero are objects.</summary>
        public bool IsAlive { get; set; }
    }

    /// <summary>Leaves a field or an auto-property out of the trace.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class NotTracedAttribute : Attribute
    {
    }
}

#if !UNITY_5_3_OR_NEWER
namespace AOT
{
    /// <summary>Has an ahead-of-time compiler make a native entry point for a static method.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature)
        {
            Signature = signature;
        }

        public Type Signature { get; }
    }
}
#endif

// Mono's compiler has no "string?", so this source says what may be null with attributes.
#if !NET && !UNITY_2021_2_OR_NEWER
namespace System.Diagnostics.CodeAnalysis
{
    [AttributeUsage(AttributeTargets.All)]
    internal sealed class AllowNullAttribute : Attribute
    {
    }

    [AttributeUsage(AttributeTargets.All)]
    internal sealed class MaybeNullAttribute : Attribute
    {
    }
}
#endif

#if !NET
namespace System.Runtime.CompilerServices
{
    [AttributeUsage(AttributeTargets.Parameter)]
    internal sealed class CallerArgumentExpressionAttribute : Attribute
    {
        public CallerArgumentExpressionAttribute(string parameterName)
        {
            ParameterName = parameterName;
        }

        public string ParameterName { get; }
    }
}
#endif
