//! The macro that turns a table of requests into their type, their dispatch and their TypeScript.

/// Declares an enum of requests. Each line is `name(arguments) -> Answer = expression;`, and the
/// expressions can use the values that are named between the bars.
#[macro_export]
macro_rules! requests {
    (
        $(#[$about:meta])*
        pub enum $table:ident |$($given:ident: $given_type:ty),*|
        $($name:ident($($argument:ident: $type:ty),*) -> $answer:ty = $body:expr;)*
    ) => {
        $(#[$about])*
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(tag = "name", content = "args")]
        #[allow(non_camel_case_types, missing_docs)]
        pub enum $table {
            $($name { $($argument: $type),* },)*
        }

        impl $table {
            /// Whether this table has a request of that name.
            pub fn has(name: &str) -> bool {
                [$(stringify!($name)),*].contains(&name)
            }

            /// Does what is asked, and gives the answer as JSON.
            pub fn answer(self, $($given: $given_type),*) -> anyhow::Result<serde_json::Value> {
                Ok(match self {
                    $(Self::$name { $($argument),* } => serde_json::to_value::<$answer>($body)?,)*
                })
            }

            /// Adds every request of this table to the pages' TypeScript.
            #[allow(dead_code, reason = "only the test that writes the TypeScript calls it")]
            pub fn describe(script: &mut $crate::api::TypeScript) {
                $(
                    let arguments = [$((stringify!($argument), script.declare::<$type>())),*];
                    let answer = script.declare::<$answer>();
                    script.add_request(stringify!($name), &arguments, &answer);
                )*
            }
        }
    };
}
