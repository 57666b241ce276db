//! Turns the table of requests into their dispatch and their TypeScript, so that the two cannot differ.

macro_rules! requests {
    (|$app:ident, $state:ident, $engine:ident| $($name:ident($($arg:ident: $type:ty),*) -> $answer:ty = $body:expr;)*) => {
        #[derive(serde::Deserialize)]
        #[serde(tag = "name", content = "args")]
        #[expect(non_camel_case_types)]
        pub enum Request {
            $($name { $($arg: $type),* },)*
        }

        impl Request {
            fn answer(self, $app: &AppHandle) -> anyhow::Result<serde_json::Value> {
                let $state = AppState::of($app);
                let $engine = &$state.engine;
                Ok(match self {
                    $(Self::$name { $($arg),* } => serde_json::to_value::<$answer>($body)?,)*
                })
            }
        }

        /// `UPDATE_IPC=1 cargo test -p freeboard-tray` writes the file.
        #[test]
        fn the_typescript_matches() {
            let mut script = table::Script::default();
            $(
                let args = [$(format!("{}: {}", stringify!($arg), script.name::<$type>())),*];
                let answer = script.name::<$answer>();
                script.request(stringify!($name), &args, &answer);
            )*
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/src/ipc.ts");
            if std::env::var_os("UPDATE_IPC").is_some() {
                std::fs::write(path, script.text()).unwrap();
            }
            let found = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
            assert!(found == script.text(), "ui/src/ipc.ts is out of date: run this test with UPDATE_IPC=1");
        }
    };
}

#[cfg(test)]
#[derive(Default)]
pub struct Script {
    declarations: std::collections::BTreeMap<String, (std::any::TypeId, String)>,
    requests: String,
}

#[cfg(test)]
impl Script {
    fn config() -> ts_rs::Config {
        ts_rs::Config::new().with_large_int("number")
    }

    /// Declares a type and all that it refers to.
    pub fn name<T: ts_rs::TS + 'static>(&mut self) -> String {
        ts_rs::TypeVisitor::visit::<T>(self);
        T::name(&Self::config())
    }

    pub fn request(&mut self, name: &str, args: &[String], answer: &str) {
        let args = if args.is_empty() {
            String::new()
        } else {
            format!("args: {{ {} }}", args.join(", "))
        };
        self.requests += &format!("  {name}: ({args}) => {answer};\n");
    }

    pub fn text(&self) -> String {
        let declarations: String = self
            .declarations
            .values()
            .map(|(_, text)| format!("{text}\n\n"))
            .collect();
        let header = "// Generated from src-tauri/src/ipc/mod.rs by `UPDATE_IPC=1 cargo test -p freeboard-tray`.";
        let text = format!(
            "{header}\n\n{declarations}export type Requests = {{\n{}}};",
            self.requests
        );
        text.lines()
            .map(|line| format!("{}\n", line.trim_end()))
            .collect()
    }
}

#[cfg(test)]
impl ts_rs::TypeVisitor for Script {
    fn visit<T: ts_rs::TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() {
            let (name, id) = (
                T::ident(&Self::config()),
                std::any::TypeId::of::<T::WithoutGenerics>(),
            );
            let text = format!(
                "{}export {}",
                T::docs().unwrap_or_default(),
                T::decl(&Self::config())
            );
            if let Some((held, _)) = self.declarations.insert(name.clone(), (id, text)) {
                return assert!(held == id, "two types are both called {name}");
            }
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}
