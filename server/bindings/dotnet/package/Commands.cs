// Commands, whose parameters come from those of a method.
using System;
using System.Diagnostics.CodeAnalysis;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;

namespace Porthole
{
    /// <summary>
    /// One run of a command, which gets it by having a parameter of this type. It ends with the method.
    /// </summary>
    public sealed class CommandCall
    {
        internal CommandCall(IntPtr handle)
        {
            Handle = handle;
            World = new World(Native.ph_call_world(handle));
        }

        /// <summary>The world that the command runs in.</summary>
        public World World { get; }

        internal IntPtr Handle { get; set; }

        /// <summary>Adds a line of output.</summary>
        public void Print(string text) => Native.ph_call_print_text(Handle, text);

        /// <summary>Makes the call a failure, with this cause.</summary>
        public void Fail(string cause) => Native.ph_call_fail_text(Handle, cause);
    }

    public static partial class Ph
    {
        /// <summary>
        /// Adds a command with the delegate's parameters, which may be bools, numbers, strings, enums and Refs. What it
        /// returns is printed. It lasts until the result is disposed of or its world ends.
        /// </summary>
        public static IDisposable AddCommand(string name, Delegate run, string help = "", World world = default(World),
            bool serverOnly = false)
        {
            if (run == null)
            {
                Warn($"The command \"{name}\" was given no method");
                return Registration.None;
            }
            var options = new CommandAttribute(name) { Help = help, ServerOnly = serverOnly };
            return new MethodCommand(options, run.Method, values => run.DynamicInvoke(values) ?? "").Add(world);
        }

        /// <summary>Adds the methods that have [Command]: a Type's static ones, or another object's own.</summary>
        public static IDisposable AddCommands(object owner, World world = default(World))
        {
            if (!IsRunning || owner == null)
            {
                return Registration.None;
            }
            var type = owner as Type ?? owner.GetType();
            var target = owner is Type ? null : owner;
            var flags = BindingFlags.Public | BindingFlags.NonPublic;
            flags |= target == null ? BindingFlags.Static : BindingFlags.Instance;
            var added = new Registration.Group();
            foreach (var method in type.GetMethods(flags))
            {
                var options = method.GetCustomAttribute<CommandAttribute>();
                if (options != null)
                {
                    var command = new MethodCommand(options, method, values => method.Invoke(target, values) ?? "");
                    added.Add(command.Add(world));
                }
            }
            if (added.Count == 0)
            {
                Warn($"{type} has no {(target == null ? "static" : "instance")} method with [Command]");
            }
            return added;
        }
    }

    internal sealed unsafe class MethodCommand
    {
        private readonly CommandAttribute options;
        private readonly string name;
        private readonly ParameterInfo[] parameters;
        private readonly Func<object[], object> invoke;

        public MethodCommand(CommandAttribute options, MethodInfo method, Func<object[], object> invoke)
        {
            this.options = options;
            this.invoke = invoke;
            name = string.IsNullOrEmpty(options.Name) ? method.Name.ToLowerInvariant() : options.Name;
            parameters = method.GetParameters();
        }

        public IDisposable Add(World world)
        {
            var typed = parameters.Where(it => it.ParameterType != typeof(CommandCall)).ToList();
            var unknown = typed.Find(it => SyntaxOfType(it).Length == 0);
            if (unknown != null)
            {
                Ph.Warn($"The command \"{name}\" was not added: its parameter \"{unknown.Name}\" is a " +
                        $"{unknown.ParameterType}, and not a bool, a number, a string, an enum or a Ref");
                return Registration.None;
            }
            return Registration.Add(world, Run, key =>
            {
                using (var utf8 = Utf8.Begin())
                {
                    var desc = new ph_command_desc
                    {
                        name = utf8.Of(name),
                        @params = utf8.Of(string.Join(" ", typed.Select(SyntaxOf))),
                        help = utf8.OrDefault(options.Help),
                        run = Registration.Visitor,
                        user = key,
                        world = world.Handle,
                        server_only = Ph.Byte(options.ServerOnly),
                    };
                    return Native.ph_command_add_sized(&desc);
                }
            }, Native.ph_command_remove);
        }

        private static Type TypeOf(ParameterInfo parameter) =>
            Nullable.GetUnderlyingType(parameter.ParameterType) ?? parameter.ParameterType;

        /// <summary>Gives "" for a type that cannot be typed.</summary>
        private static string SyntaxOfType(ParameterInfo parameter)
        {
            var type = TypeOf(parameter);
            var code = Type.GetTypeCode(type);
            if (type.IsEnum)
            {
                return string.Join("|", Enum.GetNames(type)).ToLowerInvariant();
            }
            if (code >= TypeCode.SByte && code <= TypeCode.UInt64)
            {
                return "int";
            }
            switch (code)
            {
                case TypeCode.Boolean:
                    return "bool";
                case TypeCode.Single:
                case TypeCode.Double:
                    return "float";
                case TypeCode.String:
                    return parameter.IsDefined(typeof(RestOfLineAttribute)) ? "text" : "string";
                default:
                    return type == typeof(Ref) ? "object" : "";
            }
        }

        // The usage shows a default that reads the same in both languages. Any other is applied here, in Read.
        private static string SyntaxOf(ParameterInfo parameter)
        {
            var syntax = parameter.Name + ":" + SyntaxOfType(parameter);
            if (!parameter.IsOptional)
            {
                return syntax;
            }
            var text = Convert.ToString(parameter.DefaultValue, CultureInfo.InvariantCulture) ?? "";
            var isPlain = TypeOf(parameter).IsPrimitive &&
                          System.Text.RegularExpressions.Regex.IsMatch(text, @"^(True|False|-?[\d.]{1,18})$");
            return isPlain ? syntax + "=" + text.ToLowerInvariant() : syntax + "?";
        }

        private static object Read(CommandCall call, ParameterInfo parameter)
        {
            var type = TypeOf(parameter);
            if (type == typeof(CommandCall))
            {
                return call;
            }
            if (parameter.IsOptional && !Native.ph_arg_is_given(call.Handle, parameter.Name))
            {
                return Type.Missing;
            }
            switch (SyntaxOfType(parameter))
            {
                case "bool":
                    return Native.ph_arg_bool(call.Handle, parameter.Name);
                case "int":
                    var integer = Native.ph_arg_int(call.Handle, parameter.Name);
                    return Convert.ChangeType(integer, type, CultureInfo.InvariantCulture);
                case "float":
                    var number = Native.ph_arg_float(call.Handle, parameter.Name);
                    return Convert.ChangeType(number, type, CultureInfo.InvariantCulture);
                case "object":
                    return new Ref(Native.ph_arg_object(call.Handle, parameter.Name), call.World);
                case "string":
                case "text":
                    return Native.ph_arg_string(call.Handle, parameter.Name);
                default:
                    return Enum.Parse(type, Enum.GetNames(type)[Native.ph_arg_int(call.Handle, parameter.Name)]);
            }
        }

        private bool TryRead(CommandCall call, object[] values)
        {
            for (var i = 0; i < values.Length; i++)
            {
                try
                {
                    values[i] = Read(call, parameters[i]);
                }
                catch (OverflowException)
                {
                    call.Fail($"{parameters[i].Name} is out of range for a {TypeOf(parameters[i]).Name}");
                    return false;
                }
            }
            return true;
        }

        private void Run(IntPtr handle)
        {
            var call = new CommandCall(handle);
            try
            {
                var values = new object[parameters.Length];
                if (TryRead(call, values))
                {
                    Answer(call, invoke(values));
                }
            }
            catch (Exception error)
            {
                call.Fail(Stacks.Describe(Stacks.Unwrap(error)));
                LogFailure(error);
            }
            call.Handle = IntPtr.Zero;
            Mirrors.Update(call.World);
        }

        // An async command has answered by the time it throws, so its exception can only be logged.
        private void Answer(CommandCall call, object result)
        {
            var task = result as Task;
            if (task != null)
            {
                task.ContinueWith(done => LogFailure(done.Exception), default(System.Threading.CancellationToken),
                    TaskContinuationOptions.OnlyOnFaulted | TaskContinuationOptions.ExecuteSynchronously,
                    TaskScheduler.Default);
            }
            else if (!"".Equals(result))
            {
                call.Print(Convert.ToString(result, CultureInfo.InvariantCulture) ?? "");
            }
        }

        private void LogFailure([AllowNull] Exception error)
        {
            if (error != null)
            {
                Stacks.LogException(error, $"The command \"{name}\" threw ", default(Ref));
            }
        }
    }
}
